import os
K = {k: float(v) for k, v in (p.split("=") for p in os.environ.get("K", "").split(",") if p)}

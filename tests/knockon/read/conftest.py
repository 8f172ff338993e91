import pytest


@pytest.fixture
def write(tmp_path):
    """Write a file whose rows are given with spaces between the cells, and `_` for a blank one."""

    def write(name, *rows, separator="\t"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        lines = (separator.join("" if cell == "_" else cell for cell in row.split(" ")) for row in rows)
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        return path

    return write


@pytest.fixture
def network(write):
    return write("network.tsv", "source target type", "A B pp", "B C pd", "B D pd", "A D pd", "C E pd")

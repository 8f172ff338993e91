"""The JIT policy: compile on first use, cache on disk, release the GIL."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar, overload

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


@overload
def kernel(function: Function, /) -> Function: ...
@overload
def kernel(**options: Any) -> Callable[[Function], Function]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Compile a function with numba. `options` go to `numba.njit`.

    numba's cache does not notice a change to a callee in another file, so kernels that call each other share a file.
    """
    if function is None:
        return partial(kernel, **options)
    compiler = partial(numba.njit, function, nogil=True, error_model="numpy", **options)
    try:
        return compiler(cache=True)
    except RuntimeError:  # Neither the installation nor the home folder is writable.
        return compiler()


# For what only kernels call. With no wrapper for Python and no reference counts, it compiles sooner.
inner = kernel(forceinline=True, _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` the first time that a kernel has to be compiled rather than loaded from the cache."""
    pending = [notify]

    class Listener(event.Listener):
        def on_start(self, _: event.Event) -> None:
            if pending:
                pending.pop()()

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield

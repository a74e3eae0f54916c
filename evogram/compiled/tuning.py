"""Shortens compiling by reaching into numba. Importing this fails if an internal is missing."""

from operator import attrgetter
from types import SimpleNamespace
from typing import Any

from numba.core import codegen, compiler, cpu, dispatcher, types

# A method that we override and numba no longer has would otherwise go unnoticed.
attrgetter(
    "JITCodeLibrary._optimize_final_module",
    "JITCodeLibrary._finalize_final_module",
    "JITCodeLibrary._ensure_finalized",
    "JITCodeLibrary.get_pointer_to_function",
    "JITCodeLibrary.enable_object_caching",
    "JITCPUCodegen._module_pass_manager",
    "JITCPUCodegen.set_env",
)(codegen)
attrgetter("Dispatcher.get_call_template")(dispatcher)
attrgetter("misc.unliteral")(types)


def widen_calls(compiled: Any) -> None:
    """Otherwise numba compiles a callee again for each constant and each width of integer."""
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: resolve(tuple(map(_widened, args)), kws)


def _widened(argument: Any) -> Any:
    argument = types.misc.unliteral(argument)
    if isinstance(argument, types.Integer) and argument != types.uint64:
        return types.int64
    return argument


class _Deferred(compiler.Compiler):  # type: ignore[misc]
    """Leaves optimising and machine code to the kernel that the function ends up in.

    numba would do both again at each level of calls, which takes three times as long in all.
    """

    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        super().__init__(typing, target, _LinkOnly(target.codegen(), "inner"), *rest)


class _LinkOnly(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """Once finished, it has no code to attach a Python environment to."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


class _Hasty(compiler.Compiler):  # type: ignore[misc]
    """Optimises once, where numba would twice, and does not vectorise."""

    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        library = _OnePass(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


class _OnePass(codegen.JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        # Only private functions lose their unused arguments, and each array makes seven of those.
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr" and not function.is_declaration:
                function.linkage = "internal"
        passes, builder = self._codegen._module_pass_manager(
            opt=2, loop_vectorize=False, slp_vectorize=False
        )
        passes.run(self._final_module, builder)


_CALLED_BY_KERNELS = {"no_cpython_wrapper": True, "pipeline_class": _Deferred}
OPTIONS: dict[str, dict[str, object]] = {
    "kernel": {},
    "large": {"pipeline_class": _Hasty},
    "inner": _CALLED_BY_KERNELS,
    "inlined": {**_CALLED_BY_KERNELS, "forceinline": True},
}
COMMON = {"_nrt": False, "no_cfunc_wrapper": True}
"""Without reference counting, passing a named tuple of arrays is cheap and compiling is quick."""
attrgetter(*COMMON, "no_cpython_wrapper", "forceinline")(cpu.CPUTargetOptions)

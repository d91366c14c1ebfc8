"""Whole-program compilation: only entry points are optimised and turned into machine code.

Left alone, Numba optimises and emits each function together with all its callees, so a rule
that lies five calls deep is compiled five times over.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.typed_passes import NativeLowering

from vexzoo.envs.core.compiler.lowering import Lowering


class InnerLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The unoptimised code of one function and its callees, kept only to be linked."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def bitcode(self) -> bytes:
        self._ensure_finalized()
        return bytes(self._final_module.as_bitcode())

    @classmethod
    def from_bitcode(cls, codegen: Any, name: str, bitcode: bytes) -> "InnerLibrary":
        library = cls(codegen, name)
        library._final_module = binding.parse_bitcode(bitcode)
        library._finalized = True
        return library


class _EntryLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        # Private callees can be inlined freely, and cannot be confused with another game's.
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr:
                function.linkage = "internal"
        manager, builder = self._codegen._module_pass_manager()
        manager.run(self._final_module, builder)


class _Compiler(Compiler):  # type: ignore[misc]
    library_class: Any

    def __init__(self, symbol_for: Callable[[Any], str], *arguments: Any) -> None:
        super().__init__(*arguments)
        self._symbol_for = symbol_for

    def define_pipelines(self) -> Any:
        state = self.state
        # Numba tells functions and record types apart by counters of the process. So two games
        # that were compiled in two processes can share a symbol, and one runs the other's rules.
        state.func_id.unique_id = self._symbol_for(state.args)
        state.library = self.library_class(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (Lowering if step is NativeLowering else step, name) for step, name in pipeline.passes
        ]
        return [pipeline]


class InnerCompiler(_Compiler):
    library_class = InnerLibrary

    def define_pipelines(self) -> Any:
        self.state.flags.no_compile = True
        return super().define_pipelines()


class EntryCompiler(_Compiler):
    library_class = _EntryLibrary

    def define_pipelines(self) -> Any:
        # No entry point is given one array twice to write to, so a write forces no reload.
        self.state.flags.noalias = True
        return super().define_pipelines()

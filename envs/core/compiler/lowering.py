"""Indexing without Python's negative indices, whose checks take much of a small kernel's time.

In compiled code an index, and the start of a slice, must not be negative. A negative constant is
refused when compiling. With `NUMBA_BOUNDSCHECK=1` any other raises, which also exposes a sentinel
that is used as an index.
"""

import functools
from typing import Any

from numba.core import cgutils, errors, ir, ir_utils, types
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import BaseNativeLowering
from numba.np.arrayobj import populate_array

from vexzoo.envs.core.compiler.constants import is_negative_constant


def _with_unsigned_index(signature: Any) -> Any:
    array, index, *rest = signature.args
    if not isinstance(array, types.Array):
        return signature
    if isinstance(index, types.Integer | types.IntEnumMember):
        return signature.replace(args=(array, types.uintp, *rest))
    if isinstance(index, types.BaseTuple) and all(isinstance(i, types.Integer) for i in index):
        return signature.replace(args=(array, types.UniTuple(types.uintp, len(index)), *rest))
    return signature


def _cast(numbas_cast: Any, builder: Any, value: Any, source: Any, target: Any) -> Any:
    """A row of a record may forget its length, as `jit` widens arguments."""
    if isinstance(source, types.NestedArray) and isinstance(target, types.Array):
        return value
    return numbas_cast(builder, value, source, target)


class _Lower(Lower):  # type: ignore[misc]
    def init(self) -> None:
        super().init()
        # The context is this function's own copy, so a user's Numba code is left as it is.
        self.context.cast = functools.partial(_cast, self.context.cast)

    def lower_setitem(self, row: Any, index: Any, value: Any, signature: Any) -> Any:
        self._refuse_negative_constant(row, index)
        return super().lower_setitem(row, index, value, _with_unsigned_index(signature))

    def lower_getitem(self, result: Any, expr: Any, row: Any, index: Any, signature: Any) -> Any:
        self._refuse_negative_constant(row, index)
        if self._is_tail(row, index):
            return self._lower_tail(result, row, index)
        return super().lower_getitem(result, expr, row, index, _with_unsigned_index(signature))

    def _refuse_negative_constant(self, row: Any, index: Any) -> None:
        if isinstance(self.typeof(row.name), types.Array) and is_negative_constant(
            self.func_ir, index
        ):
            raise errors.TypingError(
                "compiled code has no negative indices: count from the start, as in "
                "row[len(row) - 1]",
                loc=self.loc,
            )

    def _is_tail(self, row: Any, index: Any) -> bool:
        array = self.typeof(row.name)
        if not isinstance(array, types.Array) or (array.ndim, array.layout) != (1, "C"):
            return False
        if self.typeof(index.name) != types.slice2_type:
            return False
        made_by = ir_utils.guard(ir_utils.get_definition, self.func_ir, index)
        is_call = isinstance(made_by, ir.Expr) and made_by.op == "call"
        return is_call and self.typeof(made_by.args[-1].name) == types.none

    def _lower_tail(self, result: Any, row: Any, index: Any) -> Any:
        context, builder = self.context, self.builder
        whole = context.make_array(self.typeof(row.name))(context, builder, self.loadvar(row.name))
        start = context.make_helper(builder, types.slice2_type, self.loadvar(index.name)).start
        if context.enable_boundscheck:  # for a negative start; one beyond the end reads nothing
            cgutils.do_boundscheck(context, builder, start, cgutils.intp_t(types.intp.maxval))
        tail = context.make_array(result)(context, builder)
        data, length = builder.gep(whole.data, [start]), builder.sub(whole.nitems, start)
        populate_array(tail, data, [length], whole.strides, whole.itemsize, meminfo=None)
        return tail._getvalue()


@register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(BaseNativeLowering):  # type: ignore[misc]
    _name = "vexzoo_lowering"
    lowering_class = _Lower

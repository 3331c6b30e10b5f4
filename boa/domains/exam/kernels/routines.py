"""Helpers that take the large tables, and passing those tables to them by reference.

Numba passes a named tuple field by field, which for a layout and a state is over 200 arguments.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

from boa.core.compiled import Function, helper


def routine(function: Function) -> Function:
    """A helper that is compiled once, and that Python cannot call.

    Numba would compile it again for each width of integer and for each constant that it is given,
    and each time add a wrapper that unpacks every table.
    """
    compiled: Any = helper(function)
    compiled.targetoptions["no_cpython_wrapper"] = True
    template_for = compiled.get_call_template

    def widening(arguments: Any, keywords: Any) -> Any:
        wide = [types.int64 if isinstance(kind, types.Integer) else kind for kind in arguments]
        return template_for(wide, keywords)

    compiled.get_call_template = widening
    return compiled


@intrinsic
def by_reference(_: Any, tables: Any) -> Any:
    """A pointer with the named tuple's fields. It lasts as long as the kernel that takes it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once_value(builder, values[0])

    return _Reference(tables)(tables), generate


class _Reference(types.Type):
    def __init__(self, tables: Any) -> None:
        self.tables = tables
        super().__init__(f"reference to {tables}")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        return self.tables.instance_class.__name__, ()


@register_model(_Reference)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Reference) -> None:
        super().__init__(manager, kind, manager.lookup(kind.tables).get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):
    key = _Reference

    def generic_resolve(self, kind: _Reference, name: str) -> Any:
        return kind.tables[kind.tables.fields.index(name)]


@lower_getattr_generic(_Reference)
def _load_field(context: Any, builder: Any, kind: _Reference, pointer: Any, name: str) -> Any:
    place = kind.tables.fields.index(name)
    field = builder.load(cgutils.gep_inbounds(builder, pointer, 0, place))
    if context.enable_nrt:
        context.nrt.incref(builder, kind.tables[place], field)
    return field

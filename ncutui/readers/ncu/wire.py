"""Declares protobuf messages as annotated classes, so the schema is typed and needs no build step."""

from typing import Any, NewType, TypeVar, get_args

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Signed = NewType("Signed", int)
Single = NewType("Single", float)

_Field = descriptor_pb2.FieldDescriptorProto
# Text is declared as bytes: a report's strings need not be valid UTF-8.
_SCALARS: dict[object, Any] = {
    bytes: _Field.TYPE_BYTES,
    int: _Field.TYPE_UINT64,
    Signed: _Field.TYPE_INT64,
    float: _Field.TYPE_DOUBLE,
    Single: _Field.TYPE_FLOAT,
}
_POOL = descriptor_pool.DescriptorPool()

M = TypeVar("M", bound="Message")


class Message:
    """The part of protobuf's message interface that we use, for the type checker."""

    @classmethod
    def FromString(cls: type[M], data: bytes) -> M:
        raise NotImplementedError

    def SerializeToString(self) -> bytes:
        raise NotImplementedError

    def HasField(self, name: str) -> bool:
        raise NotImplementedError

    def ListFields(self) -> list[tuple[Any, Any]]:
        raise NotImplementedError


def field(number: int) -> Any:
    return number


def message(declaration: type[M]) -> type[M]:
    """Return the protobuf message that a class of `name: type = field(number)` lines describes."""
    name = declaration.__name__
    file = descriptor_pb2.FileDescriptorProto(name=name)  # Each message has a file to itself, of the same name.
    fields = file.message_type.add(name=name).field
    for field_name, annotation in declaration.__annotations__.items():
        described = fields.add(name=field_name, number=getattr(declaration, field_name))
        _describe_type(described, annotation)
        if described.type_name and described.type_name not in file.dependency:
            file.dependency.append(described.type_name)
    descriptor = _POOL.AddSerializedFile(file.SerializeToString()).message_types_by_name[name]
    built: Any = message_factory.GetMessageClass(descriptor)
    return built  # type: ignore[no-any-return]


def _describe_type(described: _Field, annotation: Any) -> None:
    """Give the field the type of a scalar, of another message, or of a list of either."""
    if get_args(annotation):
        described.label = _Field.LABEL_REPEATED
        (kind,) = get_args(annotation)
    else:
        described.label = _Field.LABEL_OPTIONAL
        kind = annotation
    if kind in _SCALARS:
        described.type = _SCALARS[kind]
    else:
        described.type = _Field.TYPE_MESSAGE
        described.type_name = kind.__name__

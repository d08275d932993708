"""JSON Schema without the titles that pydantic adds: they cost tokens and say nothing new."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue


class PlainSchema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        return {key: value for key, value in super().model_schema(schema).items() if key != "title"}

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value

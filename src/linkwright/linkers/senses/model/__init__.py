"""The model behind the default sense linker. docs/sense-model.md explains it."""

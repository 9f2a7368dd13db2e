"""LLVM's text form. `reader` is the way in; lines become `tokens`, and those `types`, `values` and `instructions`."""

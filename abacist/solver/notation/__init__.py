"""From what people type to trees, and back."""

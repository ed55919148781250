"""The sparse operator, the layers and the stack that holds them."""

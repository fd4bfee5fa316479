"""Task cycles, and the predictions made for them."""

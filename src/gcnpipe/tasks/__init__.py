"""What is predicted, and for what. Elsewhere, only links take a path of their own."""

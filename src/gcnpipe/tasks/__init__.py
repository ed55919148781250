"""What is predicted, and for what. Only this folder knows one task from another."""

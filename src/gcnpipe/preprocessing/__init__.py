"""From a `Graph` to the matrices and the split that training needs."""

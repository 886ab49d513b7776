"""Long proofs, which are split into subproblems and kept in a folder."""

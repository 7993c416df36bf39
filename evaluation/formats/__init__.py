"""Readers and writers of topics, runs, qrels and documents. Each format is read here and nowhere else."""

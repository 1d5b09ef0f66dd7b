"""Live topics: the one learner, and the snapshots through which it reaches everyone else."""

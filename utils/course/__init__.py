"""Commands that run outside a kernel: the learner's workspace, diagnostics and grading."""

"""The form that starts a profiling run."""

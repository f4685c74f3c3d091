"""The reader for Nsight Compute's own reports: .ncu-rep, .ncu-repz and .nsight-cuprof-report."""

"""From scores to findings: stability, outliers and the verdict."""

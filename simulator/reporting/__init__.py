"""What the commands' documents are built from: fields, sentences, tables, plots and pages. It needs no Numba."""

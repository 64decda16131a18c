"""A gene list's biology: pathway graphs, enrichment, miRNA targets and hallmark genes."""

# Train on the largest offline breast cohort, and test on the other two.
format: 1
notebook: cross_dataset
train_name: Bild
train:
  expression: example:bild  # for your own files, add clinical and time_unit
tests:
  Sorlie: {expression: "example:sorlie"}
  UNC: {expression: "example:unc"}  # relapse-free survival, where the others have overall survival
top_genes: 3000  # the most variable in the training cohort, chosen without looking at outcomes
network: coexpression
random_state: 0

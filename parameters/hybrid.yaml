# The lung paper's method on the offline cohorts, which are of breast cancer.
format: 1
notebook: hybrid
train_name: Bild
train:
  expression: example:bild  # for your own files, add clinical and time_unit
tests:
  Sorlie: {expression: "example:sorlie"}
  UNC: {expression: "example:unc"}  # relapse-free survival, where the others have overall survival
top_genes: 1000  # the most variable in the training cohort, chosen without looking at outcomes
permutations: 39  # raise it for a p-value below 0.025
subgroups:
  Sorlie: [er_status, grade]
  UNC: [node_status]
covariates:
  Sorlie: [age, grade, er_status]
fixed_genes: [AURKA, BIRC5, CCNB1, MKI67, MYBL2, ESR1, PGR, BCL2]  # proliferation and oestrogen response
random_state: 0

kind: Pod
not: [valid

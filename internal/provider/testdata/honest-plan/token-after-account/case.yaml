title: stages puts a token Secret after its ServiceAccount, or the token controller would delete it; other Secrets stay in secrets
steps:
- config: 1.tf
  outputs: {token_is_later: true, password_stage: secrets}

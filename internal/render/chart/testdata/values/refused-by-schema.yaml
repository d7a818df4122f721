copies: -1

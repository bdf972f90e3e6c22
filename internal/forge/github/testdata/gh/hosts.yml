git.corp.example:
  user: maya
  oauth_token: stored-token

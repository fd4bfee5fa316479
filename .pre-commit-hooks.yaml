# For https://pre-commit.com. `agentix-git-hook` comes with agentix, and must be on the PATH.
- id: agentix
  name: agentix gates
  entry: agentix-git-hook pre-commit
  language: system
  stages: [pre-commit]
  pass_filenames: false
  always_run: true
  verbose: true # Or the warnings of a commit that passes would be hidden.
- id: agentix-message
  name: agentix gates on the message
  entry: agentix-git-hook commit-msg
  language: system
  stages: [commit-msg]
  always_run: true
  verbose: true

- id: guardproof
  name: guardproof
  description: Proves GPU guards complete. Specs that nothing has changed come from the cache.
  language: python
  entry: guardproof check
  args: [.]
  always_run: true  # pre-commit names no deleted file, and a source may include any file
  pass_filenames: false
  require_serial: true
- id: guardproof-scan
  name: guardproof scan
  description: Scans a GPU library with no specs. Entries that nothing has changed come from the cache.
  language: python
  entry: guardproof scan
  args: [.]
  always_run: true
  pass_filenames: false
  require_serial: true

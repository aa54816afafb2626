- id: guardproof
  name: guardproof
  description: Proves GPU guards complete. Specs that nothing has changed come from the cache.
  language: python
  entry: guardproof check
  args: [.]
  files: '\.(toml|cu|cuh|hip|cl|c|cc|cpp|cxx|h|hh|hpp|hxx|inc|inl|ipp)$'
  pass_filenames: false
  require_serial: true

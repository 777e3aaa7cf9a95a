-- Appends a dead letter although the server is full.
-- KEYS: dead-letter stream
-- ARGV: the letter's fields
-- Returns its id.
ignoreMemoryLimit(KEYS[1], '')
return call('XADD', KEYS[1], '*', unpack(ARGV))

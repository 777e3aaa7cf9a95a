-- Removes a group from a stream's key, if it is there, with its records.
-- KEYS: stream, then the records
-- ARGV: group
ignoreMemoryLimit(KEYS[1], ARGV[1])
if call('EXISTS', KEYS[1]) == 1 then call('XGROUP', 'DESTROY', KEYS[1], ARGV[1]) end
return call('DEL', unpack(KEYS, 2))

-- Reads new entries, but only for a consumer that knows of every pending entry. So whoever else has read, no entry
-- can overtake an earlier one of its key.
-- KEYS: stream
-- ARGV: group, consumer, the id up to which the consumer knows the pending entries, most entries
-- Returns what XREADGROUP does, or nothing if there are pending entries past that id.
if call('XPENDING', KEYS[1], ARGV[1], '(' .. ARGV[3], '+', 1)[1] then return {} end
return call('XREADGROUP', 'GROUP', ARGV[1], ARGV[2], 'COUNT', ARGV[4], 'STREAMS', KEYS[1], '>') or {}

-- Tells which dead letters of an interrupted write are on this primary.
-- KEYS: dead-letter stream, a scratch key
-- ARGV: ids
-- Returns for each id: 1 present, 0 missing.
local results = {}
for i, id in ipairs(ARGV) do results[i] = #call('XRANGE', KEYS[1], id, id) end

-- WAIT vouches only for what precedes its own connection's last write.
ignoreMemoryLimit(KEYS[1], '')
call('SET', KEYS[2], '', 'PX', 1000)
return results

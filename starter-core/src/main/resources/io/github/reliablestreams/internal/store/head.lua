-- Tells where a stream begins, and how far its groups have read.
-- KEYS: stream
-- Returns {length, the first id or '', {{group, the last id that it has read}...}}.
local first = call('XRANGE', KEYS[1], '-', '+', 'COUNT', 1)[1]
if not first then return {0, '', {}} end

local groups = {}
for i, info in ipairs(call('XINFO', 'GROUPS', KEYS[1])) do
  info = named(info)
  groups[i] = {info.name, info['last-delivered-id']}
end
return {call('XLEN', KEYS[1]), first[1], groups}

-- Takes one bounded step toward a stream's limits, whether or not the entries are finished.
-- KEYS: stream
-- ARGV: max length, max age or 0
-- Returns {entries removed, length}.
local removed = call('XTRIM', KEYS[1], 'MAXLEN', '~', ARGV[1])
if ARGV[2] ~= '0' then
  removed = removed + call('XTRIM', KEYS[1], 'MINID', '~', math.max(now() - ARGV[2], 0))
end
return {removed, call('XLEN', KEYS[1])}

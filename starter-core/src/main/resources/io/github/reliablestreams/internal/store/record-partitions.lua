-- Records a stream's partition count, unless it has one, or its own key still has messages that nothing would read.
-- KEYS: stream, the delayed messages' due times, the partition count, the last such count
-- ARGV: the count, or '' only to look
-- Returns {the count on record or '', 1 if the key has unfinished messages or else 0}.
local stream = KEYS[1]

local function state()
  if call('ZCARD', KEYS[2]) > 0 then return 1 end
  if call('XLEN', stream) == 0 then return 0 end
  local groups = call('XINFO', 'GROUPS', stream)
  for _, info in ipairs(groups) do
    local group = named(info)
    if group.pending > 0 or call('XRANGE', stream, '(' .. group['last-delivered-id'], '+', 'COUNT', 1)[1] then
      return 1
    end
  end
  return #groups == 0 and 1 or 0
end

local recorded, found = call('GET', KEYS[3]), state()
if not recorded and found == 0 and ARGV[1] ~= '' then
  ignoreMemoryLimit(stream, '')
  call('SET', KEYS[3], ARGV[1])
  call('SET', KEYS[4], ARGV[1])
  recorded = ARGV[1]
end
return {recorded or '', found}

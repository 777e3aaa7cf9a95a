-- The bounded step through a stream that range.lua, search.lua and tally-letters.lua share.
-- KEYS: stream
-- ARGV: XRANGE or XREVRANGE, where to start, where to end, then the script's own
local ARGV, redisCall = ARGV, redis.call

-- A step ends after this much work, counted in bytes. It takes Redis a few milliseconds.
local MOST_WORK, WORK_FOR_A_STRING = 5e5, 150

-- XRANGE copies whole entries, and large ones may follow small ones. So it is asked for only two at a time.
local PAGE, LARGE_ENTRY = 2, 5e4

local DETAILS = {'original_id', 'original_stream', 'original_group', 'delivery_count', 'failed_at', 'error_kind',
  'error_reason', 'error_trace'}

-- Returns how many of a dead letter's names and values are its message's: all, if another program wrote it.
local function ownPart(fields)
  local own = #fields - 2 * #DETAILS
  for i = 1, #DETAILS do
    if own < 2 or fields[own + 2 * i - 1] ~= DETAILS[i] then return #fields end
  end
  return own
end

local function lastValue(fields, own, name)
  for i = own - 1, 1, -2 do
    if fields[i] == name then return fields[i + 1] end
  end
end

-- Returns the id to end at, or nil if there is nothing to read. XREVRANGE goes through the whole stream if it is started
-- before the oldest entry, so a backward read has to know its last entry and stop there.
local function endOfRange()
  if ARGV[1] == 'XRANGE' then return ARGV[3] end
  local oldest = call('XRANGE', KEYS[1], ARGV[3], ARGV[2], 'COUNT', 1)[1]
  return oldest and oldest[1]
end

-- Calls visit(id, fields) for each entry, until that returns true or the step is over.
-- Returns {entries visited, the id to go on after or '' at the end}.
local function walk(visit)
  local from, to, page, visited, work = ARGV[2], endOfRange(), 1, 0, 0
  if not to then return {0, ''} end
  running = ARGV[1]
  while true do
    local entries, before = redisCall(ARGV[1], KEYS[1], from, to, 'COUNT', page), work
    for i = 1, #entries do
      local id, fields = entries[i][1], entries[i][2]
      visited, work = visited + 1, work + sizeOf(fields) + #fields * WORK_FOR_A_STRING
      local enough = visit(id, fields)
      if id == to then return {visited, ''} end
      if enough or work >= MOST_WORK then return {visited, id} end
    end
    if #entries < page then return {visited, ''} end
    from, page = '(' .. entries[#entries][1], work - before > LARGE_ENTRY and 1 or PAGE
  end
end


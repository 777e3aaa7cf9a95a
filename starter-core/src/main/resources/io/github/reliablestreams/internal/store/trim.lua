-- Takes one bounded step toward a stream's limits, removing only entries that every group has finished.
-- KEYS: stream, a key that doesn't exist
-- ARGV: max length, max age or 0, the excess from which to delete past unfinished entries, the id to resume that at,
--       1 if all is finished while there is no group
-- Returns {entries removed, length, the id to resume at, the group that is furthest behind or '',
--       1 if the step ended before its work did}.
local stream, maxLength, maxAge, tolerated, cursor = KEYS[1], tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3]), ARGV[4]

local before = call('XLEN', stream)
local probe = redis.pcall('SET', KEYS[2], '', 'XX')
if type(probe) == 'table' and probe.err and probe.err:find('OOM') then maxLength, tolerated = 0, 0 end
if before == 0 or (before <= maxLength and maxAge == 0) then return {0, before, '-', '', 0} end

-- Ids are too large for Lua's numbers, so their parts compare by length and then as text.
local function precedes(a, b)
  local aTime, aSequence = a:match('(%d+)-(%d+)')
  local bTime, bSequence = b:match('(%d+)-(%d+)')
  if aTime == bTime then a, b = aSequence, bSequence else a, b = aTime, bTime end
  return #a < #b or (#a == #b and a < b)
end

local function after(id)
  local time, sequence = id:match('(%d+)-(%d+)')
  return #sequence < 14 and time .. '-' .. (sequence + 1) or id
end

-- Every group has read up to the frontier, and has finished everything before the floor.
local frontier, floor, slowest, busiest, busy = nil, nil, {name = ''}, {pending = 0}, {}
for _, info in ipairs(call('XINFO', 'GROUPS', stream)) do
  local group = named(info)
  local read = group['last-delivered-id']
  if not frontier or precedes(read, frontier) or (read == frontier and group.pending > slowest.pending) then
    frontier, slowest = read, group
  end
  local unfinished = after(read)
  if group.pending > 0 then
    busy[#busy + 1] = group.name
    if group.pending > busiest.pending then busiest = group end
    local oldest = call('XPENDING', stream, group.name, '-', '+', 1)[1][1]
    if precedes(oldest, unfinished) then unfinished = oldest end
  end
  if not floor or precedes(unfinished, floor) then floor = unfinished end
end
if not floor and ARGV[5] ~= '1' then return {0, before, '-', '', 0} end
if not floor then frontier, floor = '+', '18446744073709551615-0' end

local length, cutShort = before, false
local function trim(id, most)
  local removed, more = trimHead(stream, id, most)
  length, cutShort = length - removed, more
end

if length > maxLength then trim(floor, length - maxLength) end
if maxAge > 0 and not cutShort then
  local cutoff = math.max(now() - maxAge, 0) .. '-0'
  trim(precedes(cutoff, floor) and cutoff or floor, before)
end

-- Deletes the finished ones among some entries, so that a few that wait to retry don't pin all behind them.
local function deleteFinished(entries)
  local held, finished = {}, {}
  for _, group in ipairs(busy) do
    for _, entry in ipairs(call('XPENDING', stream, group, entries[1][1], entries[#entries][1], 1000000)) do
      held[entry[1]] = true
    end
  end
  for _, entry in ipairs(entries) do
    if not held[entry[1]] and length - #finished > maxLength then finished[#finished + 1] = entry[1] end
  end
  if #finished > 0 then length = length - call('XDEL', stream, unpack(finished)) end
end

-- XRANGE copies the bodies, so the search reads only the gaps between the busiest group's pending entries, and each
-- page is sized by the one before.
local page, entriesLeft, bytesLeft, skip, skipped = 1, 2 * MOST_ENTRIES, MOST_BYTES, {}, 0
local searching = not cutShort and length - maxLength > tolerated
while searching and entriesLeft > 0 and bytesLeft > 0 and length > maxLength do
  if busiest.name and skipped == #skip then
    skip, skipped = call('XPENDING', stream, busiest.name, cursor, frontier, 100), 0
  end
  local nextPending = skip[skipped + 1] and '(' .. skip[skipped + 1][1]
  local entries, bytes = call('XRANGE', stream, cursor, nextPending or frontier, 'COUNT', page), 1
  if #entries > 0 then deleteFinished(entries) end
  for _, entry in ipairs(entries) do bytes = bytes + sizeOf(entry[2]) end
  entriesLeft, bytesLeft = entriesLeft - math.max(#entries, 1), bytesLeft - bytes

  if #entries == page then
    cursor, page = '(' .. entries[page][1], math.max(1, math.min(page * 4, 100, math.floor(page * bytesLeft / bytes)))
  elseif nextPending then
    cursor, skipped = nextPending, skipped + 1
  else
    cursor, searching = '-', false
  end
end
return {before - length, length, cursor, slowest.name, (cutShort or (searching and length > maxLength)) and 1 or 0}

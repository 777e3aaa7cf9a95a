-- The frame around the scripts: shared functions, and errors that read the same on every server.

-- The consumer that owns entries whose dead letters wait to be written. ConsumerName has the same name.
local WAITING_LETTERS = 'rs:dead-letters'

-- Redis serves no one else during a script, so a step ends after so many entries, or once it has copied so many bytes.
-- GroupStore has the same count.
local MOST_ENTRIES, MOST_BYTES = 200, 5e5

-- Set by a script once an error would no longer mean that nothing happened.
local wrote = false

-- An error names the command that was running, which the server's own ACL errors don't.
-- A hot loop sets this itself and uses redis.call.
local running = 'EVAL'

local function call(command, ...)
  running = command
  return redis.call(command, ...)
end

-- Turns {name, value, ...} into a table.
local function named(list)
  local result = {}
  for i = 1, #list, 2 do result[list[i]] = list[i + 1] end
  return result
end

local function sizeOf(fields)
  local size = 0
  for i = 1, #fields do size = size + #fields[i] end
  return size
end

-- A full server checks a script only until its first write, even one that changes nothing.
-- Consumers have to get past that check, since it is they who make room.
local function ignoreMemoryLimit(stream, group)
  call('XACK', stream, group, '0-0')
end

-- Returns {id, owner, idle, deliveries}, or nil if the entry is not pending.
local function pending(stream, group, id)
  local entry = call('XPENDING', stream, group, id, id, '1')[1]
  -- Another program can set any count, and XNACK FATAL sets one that is too large for a Lua number.
  if entry and entry[4] > 1e9 then entry[4] = 1e9 end
  return entry
end

-- An entry that waits for its dead letter holds up the later ones of its key, unless the server has been full. Those
-- later ones may then be all that could make room.
local function letsItsKeyGoOn(entry, waitingLetters)
  return entry[2] == WAITING_LETTERS and call('HGET', waitingLetters, 'full')
end

-- Gives a pending entry to a consumer. Returns false, leaving nothing pending, if the entry was deleted.
local function assign(stream, group, id, consumer, deliveries)
  if call('XCLAIM', stream, group, consumer, '0', id, 'RETRYCOUNT', deliveries, 'JUSTID')[1] then return true end
  call('XACK', stream, group, id)
  return false
end

-- Removes at most so many entries from before an id, in whole nodes. Freeing takes time too, so it stops sooner in a
-- stream whose oldest entry is large. Returns how many it has removed, and whether that may have left some for the
-- next step.
local function trimHead(stream, id, most)
  local MOST_FREED_BYTES, NODE_ENTRIES = 16e6, 100
  local oldest = id ~= '0-0' and call('XRANGE', stream, '-', '(' .. id, 'COUNT', 1)[1]
  if not oldest then return 0, false end
  local limit = math.min(math.floor(MOST_FREED_BYTES / (sizeOf(oldest[2]) + 1)) + 1, 10000)
  local removed = call('XTRIM', stream, 'MINID', '~', id, 'LIMIT', math.min(most, limit))
  -- A server can be set to put many large entries in one node.
  if removed == 0 and limit < NODE_ENTRIES then
    removed = call('XTRIM', stream, 'MINID', '~', id, 'LIMIT', math.min(most, NODE_ENTRIES))
  end
  return removed, 2 * removed >= limit
end

-- After this many crashes a suspect runs alone.
local ALONE_FROM = 5

-- Returns how many consumers have died with an entry, by its crash record. From two on, it is a suspect.
local function crashCount(record)
  return tonumber(record) or ({once = 1, suspect = 2, alone = ALONE_FROM})[record] or 0
end

-- From this score on an entry is shelved until an outage ends, and has no due time. Shelf has the same number.
local SHELVED = '8796093022208'

local ok, result = pcall(function()
--[[script]]
end)
if ok then return result end
local text = (type(result) == 'table' and result.err or result):gsub('^@user_script: %d+: ', 'ERR '):gsub('^ERR %-', '')
return redis.error_reply((wrote and 'PARTIAL ' or '') .. text:gsub('^%-', '') .. ' (in ' .. running .. ')')

-- The appending that append.lua and append-rows.lua share. It follows key-table.lua, which has the last keys and
-- arguments, delayed.lua, which has the first four keys, and schedule-ids.lua.
-- KEYS from 5: a key of the script's own, the partition count, then for each idempotency key its name in format 1
-- ARGV: two arguments of the script's own,
--       how many entries, delayed ones included, make the stream full, how many may be delayed,
--       the server's time if any entry has a schedule id, 1 if the stream is a partition,
--       1 if another partition is full, which refuses new schedule ids,
--       then runs of like entries.
--       Arguments cost as much as appends, so what a run's entries have in common is sent once. A run is:
--         how many entries (negative if they have idempotency keys),
--         how many arguments XADD takes after the key (negative if they are delayed: then a due time, or '+' and a
--           delay, and a schedule id or '' come first, and are counted),
--         those arguments for the first entry and, if there are more entries,
--         how many of them vary, their positions, and then those of each further entry.
--       An entry with a schedule id and no fields is a cancellation.
local ARGV = ARGV

local function delay(arguments, id, replaces)
  local ticket = addDelayed(arguments[1], id and ARGV[6] * TO_TRANSFER or 0, unpack(arguments, 3))
  if id then assignScheduleId(id, ticket, replaces) end
  return 'delayed:' .. ticket
end

-- It has to be asked before the first write.
local function isOutOfMemory()
  local reply = redis.pcall('ZADD', dueTimes, 'XX', 0, '')
  return type(reply) == 'table' and reply.err:find('OOM')
end

-- Appends each entry that has no word in `words` yet, and gives it one: its id or 'delayed:' and a ticket, that with
-- '=' before it if it is a repeat, or '!' if the stream is full. A cancellation gets 'cancelled:' or 'absent:' and the
-- time, or '!' if it has to wait for a message with its schedule id that got '!'.
local function appendRuns(words)
  local waiting, refusedIds = call('ZCARD', dueTimes), {}
  local room, delayedRoom = ARGV[3] - waiting - call('XLEN', stream), ARGV[4] - waiting

  local count, at, keys, cancelledAny = 0, 8, 0, false
  while ARGV[at] do
    local entries, size, varying = tonumber(ARGV[at]), tonumber(ARGV[at + 1]), {}
    local delayed = size < 0
    local arguments = {unpack(ARGV, at + 2, at + 1 + math.abs(size))}
    at = at + 2 + #arguments

    for entry = 1, math.abs(entries) do
      if entry == 2 then
        for i = 1, tonumber(ARGV[at]) do varying[i] = tonumber(ARGV[at + i]) end
        at = at + 1 + #varying
      end
      for i = 1, #varying do arguments[varying[i]], at = ARGV[at], at + 1 end

      count = count + 1
      local first
      if entries < 0 then
        keys = keys + 1
        first = findKey(keys) or call('GET', KEYS[6 + keys])
      end
      local id = delayed and arguments[2] ~= '' and arguments[2]
      local found = id and isWaiting(id, ARGV[5] + 0)
      if words[count] then
        -- An earlier call has appended it.
      elseif first then
        words[count] = '=' .. first
      elseif id and #arguments == 3 and not refusedIds[id] then
        -- A cancellation passes a memory limit, but must not take the messages behind it along.
        if not wrote and isOutOfMemory() then room = 0 end
        withdraw(id, found)
        cancelledAny = cancelledAny or found
        words[count] = (found and 'cancelled:' or 'absent:') .. ARGV[5]
      elseif not found and (room <= 0 or (delayed and delayedRoom <= 0) or (id and ARGV[7] == '1')) then
        words[count] = '!'
        if id then refusedIds[id] = true end
      else
        running = 'XADD'
        words[count] = delayed and delay(arguments, id, found) or redisCall('XADD', stream, unpack(arguments))
        wrote = true
        if not found then
          room = room - 1
          if delayed then delayedRoom = delayedRoom - 1 end
        end
        if entries < 0 then addKey(keys, words[count]) end
      end
    end
  end
  -- Not sooner, since a new stream of delayed entries would give out the same tickets again.
  if cancelledAny then deleteEmptyKeys() end
end

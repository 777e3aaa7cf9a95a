-- Replacing and cancelling delayed messages by their schedule ids. It follows delayed.lua.

-- The schedule ids that this call has stored a message with.
local justStored = {}

-- A message whose time has passed no longer waits, even if it is still here: a primary that has failed since may have
-- delivered it, without its replica hearing of that.
local function isWaiting(id, time)
  local ticket = call('HGET', scheduleIds, ':' .. id)
  local due = ticket and call('ZSCORE', dueTimes, ticket)
  return due and (justStored[id] or due % TO_TRANSFER > time)
end

-- Frees a schedule id, and removes its message if that is waiting. It gets the script past a memory limit.
local function withdraw(id, waiting)
  local ticket = call('HGET', scheduleIds, ':' .. id)
  call('HDEL', scheduleIds, ':' .. id, ticket or '')
  wrote = true
  if waiting then removeDelayed(ticket) end
end

-- Gives a schedule id to a message that has just been stored, and removes the one that had it, if that is waiting.
local function assignScheduleId(id, ticket, replaces)
  withdraw(id, replaces)
  call('HSET', scheduleIds, ':' .. id, ticket, ticket, id)
  justStored[id] = true
end


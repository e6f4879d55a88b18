-- Hears the fight, and announces achievements on the bus.

local function unlock(fighter, title)
  tagbus.broadcast("Achievement.Unlocked", "arena.Award", { fighter = fighter, title = title })
end

tagbus.listen("Combat.Killed", function(kill)
  unlock(kill.killer, "First Blood")
end, { once = true })

local streaks = {}
tagbus.listen("Combat.Killed", function(kill)
  streaks[kill.victim] = 0
  streaks[kill.killer] = (streaks[kill.killer] or 0) + 1
  if streaks[kill.killer] == 2 then unlock(kill.killer, "Double Kill") end
end)

coroutine.wrap(function()
  local burned = {}
  while true do
    local damage = tagbus.wait("Combat.Damage.Fire")
    burned[damage.attacker] = (burned[damage.attacker] or 0) + damage.amount
    if burned[damage.attacker] >= 150 then return unlock(damage.attacker, "Pyromaniac") end
  end
end)()

# Starts one component of this topology. Storm unpacks resources without their permissions.
[ -x stormglass ] || chmod +x stormglass
exec ./stormglass component --exec -- "$1"

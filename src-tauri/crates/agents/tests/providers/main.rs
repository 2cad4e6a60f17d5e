use probe_agents as _;

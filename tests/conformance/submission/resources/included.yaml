config: {included: true}

/** Planted where real ones turn up. None may be found anywhere that Nocturne writes to. */
export const SECRETS = {
  sshPassword: 'basalt-wren-70412',
  providerKey: 'lab-key-9f27c1d04be8',
  webhookPath: 'hook-5d1c88e7a2f94b36',
  inHostOutput: 'fennel-stoat-31877',
  inSwitchConfig: 'lab-community-7Kd2',
  inPlans: 'sorrel-pike-40958',
  inPrompts: 'cobalt-tern-55120',
  inDecisions: 'umber-vole-86203',
};

export function secretsIn(text: string | Buffer) {
  return Object.entries(SECRETS).flatMap(([name, value]) => (text.includes(value) ? [name] : []));
}

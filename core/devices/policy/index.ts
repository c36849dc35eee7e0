export { classify } from './classify';
export { type CommandRule, commandRule } from './rule-schema';
export { COMMAND_CLASSES, type CommandClass, type Verdict } from './verdict';

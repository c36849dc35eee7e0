import type { Redirect, Redirection } from 'unbash';
import { requestContact } from '../contacts';
import { contentOfFile } from '../secrets/files';
import { quote, write } from '../verdict';
import { type Arg, isLiteral, UNKNOWN } from './call';
import type { Scope } from './command';
import { type Expander, expandParts, expandToOne } from './expand';
import { checkOpening, checkWriting } from './paths';

function classifyFileRedirect({ operator, descriptor }: Redirect, target: Arg, scope: Scope): void {
  if (/^\/dev\/(tcp|udp)\//.test(target.text)) {
    scope.report({
      ...write(`${quote(target.text)} opens a connection that could carry local data to another host.`),
      contacts: [requestContact(target.text.split('/')[3] ?? '')],
    });
  } else if (operator === '<' || operator === '<&') {
    scope.report(checkOpening(target, scope.directories));
    scope.input =
      target.text === '/dev/null' && !descriptor
        ? { text: '' }
        : { content: contentOfFile(target, scope.directories) };
  } else if (operator !== '>&' || !/^(\d+|-)$/.test(target.text)) {
    scope.report(checkWriting(target, scope.directories, operator.endsWith('>>')));
  }
}

/** Classifies a redirection, and notes in the scope what it feeds to the command. */
export function classifyRedirect(redirect: Redirection, scope: Scope & Expander): void {
  const { descriptor } = redirect;
  if (descriptor?.type === 'FileDescriptorVariable') scope.assign(descriptor.name, UNKNOWN);
  if (redirect.type === 'HereDoc') {
    const body = expandParts(redirect.body.parts ?? [], true, scope);
    scope.input =
      body.every(isLiteral) && !descriptor ? { text: redirect.body.text } : { content: body[0]?.content };
    return;
  }
  const target = redirect.target ? expandToOne(redirect.target, scope) : UNKNOWN;
  if (redirect.type === 'Redirect') classifyFileRedirect(redirect, target, scope);
  else scope.input = isLiteral(target) && !descriptor ? { text: target.text } : { content: target.content };
}

/** The file that standard output goes to, where it is not seen. */
export function outputFileOf(redirect: Redirection): string | undefined {
  if (redirect.type !== 'Redirect' || !/^(&?>>?|>\|)$/.test(redirect.operator)) return undefined;
  const { descriptor, target } = redirect;
  const isStandardOutput = !descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value === 1);
  const isSeen = /^\/(dev\/(?!null$)|proc\/)|^>\(/.test(target?.value ?? '');
  return isStandardOutput && !isSeen ? target?.value : undefined;
}

import { type RealNode, writeFiles } from '../real';

export interface Certificate {
  pem: string;
  key: string;
}

export interface Authority {
  pem: string;
  /** A certificate that is valid between two days, counted from today. */
  issue(name: string, fromDay?: number, toDay?: number): Promise<Certificate>;
}

const NEW_KEY = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -config /ca/conf';

const CONF = `[req]
distinguished_name = any
[any]
commonName = supplied
[ca]
default_ca = lab
[lab]
database = index
new_certs_dir = .
rand_serial = yes
default_md = sha256
policy = any
copy_extensions = copy`;

function day(offset: number): string {
  return new Date(Date.now() + offset * 86_400_000).toISOString().replace(/[-:T]|\.\d+/g, '');
}

/** A certificate authority, on a node of its own that has no links. */
export async function startAuthority(node: RealNode): Promise<Authority> {
  const pem = await node.sh(`${writeFiles({ '/ca/conf': CONF })}
    openssl req -x509 ${NEW_KEY} -keyout /ca/key -out /ca/pem -days 3650 -subj '/CN=Corp CA' -addext basicConstraints=critical,CA:true
    cat /ca/pem`);
  return {
    pem,
    async issue(name, fromDay = -60, toDay = 300) {
      const both = await node.sh(`cd "$(mktemp -d)"; : >index
        openssl req ${NEW_KEY} -keyout key -out request -subj /CN=${name} -addext subjectAltName=DNS:${name}
        openssl ca -batch -notext -config /ca/conf -cert /ca/pem -keyfile /ca/key -in request -startdate ${day(fromDay)} -enddate ${day(toDay)}
        cat key`);
      const start = both.indexOf('-----BEGIN PRIVATE');
      return { pem: both.slice(0, start), key: both.slice(start) };
    },
  };
}

import { Bell } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../../components/Button';

/** A browser asks for this permission only after a click. The button goes away once it is answered. */
export function AllowNotifications(): ReactNode {
  const [permission, setPermission] = useState(window.Notification?.permission);
  if (permission !== 'default') return null;
  return (
    <Button icon={Bell} onClick={() => void Notification.requestPermission().then(setPermission)}>
      Notify me on this computer
    </Button>
  );
}

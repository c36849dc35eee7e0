import './styles/index.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { createBrowserRouter, RouterProvider } from 'react-router';
import { queryClient } from './api/queries';
import { logInFromLink } from './api/session';
import { App } from './shell/App';
import { applyTheme, savedTheme } from './shell/theme';

applyTheme(savedTheme());

// A link pasted into a tab that already shows the console changes only the fragment.
window.addEventListener('hashchange', () => {
  if (location.hash.startsWith('#token=')) location.reload();
});

logInFromLink().then((linkProblem) => {
  // Only this kind of router can hold back a navigation that would drop unsaved text.
  const router = createBrowserRouter([{ path: '*', element: <App linkProblem={linkProblem} /> }]);
  createRoot(document.getElementById('root') as HTMLElement).render(
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
    </QueryClientProvider>,
  );
});

import {hydrateRoot} from 'react-dom/client';
import {BrowserRouter} from 'react-router';
import {App} from './App.jsx';

const initial = JSON.parse(document.getElementById('bookings').textContent);
hydrateRoot(document.getElementById('root'), <BrowserRouter><App initial={initial} /></BrowserRouter>);
